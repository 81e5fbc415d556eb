"""Which tasks come next, the ledger of those under way, and the two engines that run them."""
