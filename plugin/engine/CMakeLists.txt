add_folders(base device model kernel atoms runtime pairs bonded nonbonded formula all_pairs coupling step)
