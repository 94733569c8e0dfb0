add_folders(base device model kernel atoms runtime pairs nonbonded formula bonded step)
