"""From text to terms, and back."""
