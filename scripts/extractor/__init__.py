"""The parts of scripts/train_extractor.py."""
