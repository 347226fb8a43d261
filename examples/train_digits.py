"""Trains a small convolutional classifier on scikit-learn's handwritten digits, and saves it.

pip install scikit-learn tqdm
python examples/train_digits.py digits_model
tfcore run digits_model --input pixels=digits_model/held_out.csv
"""

import argparse
import pathlib

import numpy as np
from sklearn.datasets import load_digits
from tqdm import tqdm

import tfcore as tf

HELD_OUT = 360
BATCH = 32


class Classifier(tf.Module):
    def __init__(self) -> None:
        super().__init__()
        draw = tf.keras.initializers.HeNormal()
        self.filters = tf.Variable(draw([3, 3, 1, 32]))
        self.filter_bias = tf.Variable(tf.zeros([32]))
        self.weights = tf.Variable(draw([4 * 4 * 32, 10]))
        self.bias = tf.Variable(tf.zeros([10]))

    def logits(self, pixels: tf.Tensor, training: bool) -> tf.Tensor:
        images = tf.reshape(pixels / 16, [-1, 8, 8, 1])
        features = tf.nn.relu(tf.nn.conv2d(images, self.filters, 1, "SAME") + self.filter_bias)
        features = tf.reshape(tf.nn.max_pool2d(features, 2, 2, "VALID"), [-1, 4 * 4 * 32])
        if training:
            features = tf.nn.dropout(features, 0.2)
        return features @ self.weights + self.bias

    @tf.function(input_signature=[tf.TensorSpec([None, 64], tf.float32)])
    def classify(self, pixels: tf.Tensor) -> dict[str, tf.Tensor]:
        chances = tf.nn.softmax(self.logits(pixels, training=False))
        return {"digit": tf.argmax(chances, 1), "confidence": tf.reduce_max(chances, 1)}


def train(model: Classifier, pixels: np.ndarray, labels: np.ndarray, epochs: int) -> None:
    optimizer = tf.keras.optimizers.Adam(0.005)

    @tf.function
    def step(pixels: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            logits = model.logits(pixels, training=True)
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
        gradients = tape.gradient(loss, model.trainable_variables)
        optimizer.apply_gradients(zip(gradients, model.trainable_variables, strict=True))
        return loss

    rows = tf.data.Dataset.from_tensor_slices((pixels, labels))
    batches = rows.shuffle(len(labels)).repeat(epochs).batch(BATCH, drop_remainder=True)
    with tqdm(batches, "training", total=len(batches), unit="step") as progress:
        for batch in progress:
            progress.set_postfix(loss=f"{step(*batch):.3f}", refresh=False)


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains a classifier of handwritten digits.")
    parser.add_argument("folder", type=pathlib.Path, help="where to write the SavedModel")
    parser.add_argument("--epochs", type=int, default=15)
    options = parser.parse_args()

    pixels, labels = load_digits(return_X_y=True)
    pixels = pixels.astype(np.float32)
    order = np.random.default_rng(0).permutation(len(labels))
    test, training = order[:HELD_OUT], order[HELD_OUT:]

    tf.random.set_seed(0)
    model = Classifier()
    train(model, pixels[training], labels[training], options.epochs)
    correct = np.sum(model.classify(pixels[test])["digit"].numpy() == labels[test])
    print(f"Held-out accuracy: {correct / HELD_OUT:.1%} ({correct} of {HELD_OUT})")

    tf.saved_model.save(model, options.folder)
    np.savetxt(options.folder / "held_out.csv", pixels[test], "%d", ",")
    np.savetxt(options.folder / "held_out_labels.csv", labels[test], "%d")
    print(
        f"Serve it with: tfcore run {options.folder} --input pixels={options.folder}/held_out.csv"
    )


if __name__ == "__main__":
    main()
