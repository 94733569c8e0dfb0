add_folders(base device model kernel atoms runtime pairs bonded bias nonbonded formula all_pairs coupling step)
