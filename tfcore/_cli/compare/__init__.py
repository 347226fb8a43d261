"""Finding where a model's values part between tfcore and TensorFlow."""
