"""Compare dbn_lib's training with scipy, jax and scikit-learn, and print Markdown tables.

Run as ``python tests/benchmarks/training.py [--quick]``. Every ratio is of CPU times taken in
this one run, with the contenders in turn, so that a change in the machine's load hits all alike.
The method is described in docs/performance-training.md.
"""

import argparse
import importlib.util
import os
import time

for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[_variable] = "1"
os.environ.update(DBN_PROGRESS="0", JAX_PLATFORMS="cpu")

import numpy as np  # noqa: E402
from training_peers import jax_fitter, scipy_fits  # noqa: E402

import dbn_lib as dl  # noqa: E402

BASELINE = "scipy L-BFGS-B, 0/1 coding (baseline)"


def timed(function, *arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    return time.process_time() - start, result


def table(title, header, rows):
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |", flush=True)


def many_fits(title, widths, count, rounds, with_jax):
    """In each round, scipy takes a share of the targets, and dbn_lib fits them all afresh."""
    cards = [(2,) * width for width in widths]
    targets = dl.experiments.random_targets(cards[0], count, seed=0)
    flat = targets.reshape(count, -1)
    seconds, losses = {}, {}

    def record(name, run):
        seconds[name] = seconds.get(name, 0) + run[0]
        losses.setdefault(name, []).extend(run[1])

    for index, share in enumerate(np.array_split(flat, rounds)):
        record(BASELINE, timed(scipy_fits, share, widths, False, seed=index))
        record("scipy L-BFGS-B, ±1 coding", timed(scipy_fits, share, widths, True, seed=index))
        if with_jax and index == 0:
            fitter = jax_fitter(widths)
            fitter(flat)  # compiles, and is not timed
            record("jax, jit and vmap, 1,000 Adam steps", timed(fitter, flat))
        for restarts, label in ((1, "one start"), (5, "five starts (default)")):
            spent, fits = timed(dl.fit_many, targets, cards, restarts=restarts, seed=index)
            record(f"`dl.fit_many`, {label}", (spent, fits.divergences))
    each = {name: seconds[name] / len(losses[name]) for name in seconds}
    rows = [
        [
            name,
            f"{1000 * each[name]:.3g}",
            f"{each[BASELINE] / each[name]:.1f}×",
            *(f"{summary(values):.1e}" for summary in (np.median, np.mean, np.max)),
        ]
        for name, values in losses.items()
    ]
    header = ["Method", "CPU ms a target", "Speed-up", "Median KL", "Mean KL", "Worst KL"]
    table(f"{title}, {count:,} targets", header, rows)


def pseudo_likelihood(data, weights, visible_bias, hidden_bias):
    """The mean over rows of the sum over all pixels of ln p(pixel | the other pixels)."""
    fields = data @ weights + hidden_bias
    own, total = np.logaddexp(0, fields).sum(axis=1), 0.0
    for pixel, flip in enumerate(1 - 2 * data.T):
        flipped = np.logaddexp(0, fields + flip[:, None] * weights[pixel]).sum(axis=1)
        total -= np.logaddexp(0, flipped - own + flip * visible_bias[pixel]).mean()
    return total


def digits(epochs, rounds, hidden=100, rate=0.1):
    """Both trainers make as many updates, of the same size and at the same mean rate."""
    from sklearn.datasets import load_digits
    from sklearn.neural_network import BernoulliRBM

    data, rows = (load_digits().data > 7).astype(float), []
    cards = [(2,) * data.shape[1], (2,) * hidden]
    for size in (10, 100):
        steps = epochs * -(-len(data) // size)
        method = dl.train.CD(persistent=True, steps=steps, batch_size=size, rate=2 * rate)
        theirs, ours = [], []
        for seed in range(rounds):
            peer = BernoulliRBM(
                hidden, learning_rate=rate, batch_size=size, n_iter=epochs, random_state=seed
            )
            spent, _ = timed(peer.fit, data)
            found = peer.components_.T, peer.intercept_visible_, peer.intercept_hidden_
            theirs.append((spent, pseudo_likelihood(data, *found)))
            spent, net = timed(dl.train.fit_samples, data, cards, method=method, seed=seed)
            ours.append((spent, pseudo_likelihood(data, *net.weights, *net.biases)))
        reference = np.median(theirs, axis=0)[0]
        for name, runs in (("`BernoulliRBM`", theirs), ("`dl.train.fit_samples`", ours)):
            spent, score = np.median(runs, axis=0)
            rows.append(
                [str(size), name, f"{spent:.3f}", f"{reference / spent:.2f}×", f"{score:.2f}"]
            )
    header = ["Batch", "Method", "CPU s", "Speed-up", "Pseudo-log-likelihood"]
    table(f"Persistent CD on the binarised digits, {epochs} epochs", header, rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="50 targets, not 1,000, and no jax")
    parser.add_argument("--no-jax", action="store_true", help="leave out the slow jax rows")
    options = parser.parse_args()
    count, rounds, epochs = (50, 2, 3) if options.quick else (1000, 5, 20)
    with_jax = not (options.quick or options.no_jax) and bool(importlib.util.find_spec("jax"))
    many_fits("RBM with 4 visible and 7 hidden bits", (4, 7), count, rounds, with_jax)
    many_fits("DBN of width 4 and depth 5", (4,) * 5, count, rounds, with_jax)
    if importlib.util.find_spec("sklearn"):
        digits(epochs, rounds)
    else:
        print("\nThe digits were left out: they need scikit-learn.")
    if options.quick:
        print("\nA quick run understates the speed-ups, since small batches share less overhead.")
    elif not with_jax and not options.no_jax:
        print("\nThe jax rows were left out: jax is not installed.")


if __name__ == "__main__":
    main()
