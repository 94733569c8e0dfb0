add_folders(base device model kernel atoms runtime pairs bonded bias nonbonded all_pairs formula coupling step minimizer)
