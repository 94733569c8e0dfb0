add_folders(base device model kernel atoms runtime pairs bonded nonbonded formula coupling step)
