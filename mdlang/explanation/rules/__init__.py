"""What a network does to words, as a linguist's rules."""
