"""The built-in gates. They use the public API alone, as any other gate package does."""
