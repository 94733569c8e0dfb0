add_folders(base device model kernel atoms runtime pairs nonbonded custom bonded step)
