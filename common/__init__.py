"""What every part shares. It imports nothing else of plywave."""
