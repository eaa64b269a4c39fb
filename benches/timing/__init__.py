"""The parts of benches/matrix.py."""
