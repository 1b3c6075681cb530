"""What `feedstill serve` does in the background."""
