"""What all steps pass around, and what they all need."""
