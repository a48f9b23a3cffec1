"""The SparseCoder model: its inputs, attention, weights and decoding."""
