"""A certified judge inside other harnesses: a module for each, which imports that harness."""
