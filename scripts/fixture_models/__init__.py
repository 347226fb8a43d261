"""The models that export_fixtures.py writes. They need real TensorFlow."""
