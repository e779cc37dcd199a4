"""How each file of two records becomes one: pure functions of base, ours and theirs."""
