"""Skip-gram training."""
