"""What a build would take, and the remedies that errors quote."""
