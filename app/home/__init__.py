"""What plywave keeps on the user's disk: the data folder, and the files that it writes for them."""
