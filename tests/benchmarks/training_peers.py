"""What the training benchmark compares with: scipy, one target at a time, and jax.

Both handle binary networks only, and start from the same law as ``dl.fit_many``: small random
weights in ±1 coding, with each directed layer near the copy map.
"""

import itertools

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, xlogy


def codes(width, signed):
    """All states of a layer, each with a leading 1 for the bias."""
    bits = np.array(list(itertools.product((0.0, 1.0), repeat=width)))
    return np.c_[np.ones(len(bits)), 2 * bits - 1 if signed else bits]


def start(widths, signed, rng):
    """One matrix for each pair of layers. Both codings describe the same network."""
    blocks = []
    for level, (lower, upper) in enumerate(itertools.pairwise(widths)):
        block = rng.normal(0, 0.8 / np.sqrt(lower + 1), (lower + 1, upper + 1))
        if level < len(widths) - 2:
            block += 2 * np.eye(lower + 1, upper + 1)
        blocks.append(block if signed else _to_signed(lower).T @ block @ _to_signed(upper))
    return blocks


def _to_signed(width):
    """The matrix that maps (1, x) to (1, 2x - 1)."""
    matrix = 2 * np.eye(width + 1)
    matrix[:, 0] = [1] + [-1] * width
    return matrix


class Objective:
    """The divergence and its analytic gradient for one network, with dense transition tables."""

    def __init__(self, widths, signed):
        self.signed = signed
        self.codes = [codes(width, signed) for width in widths[:-1]]
        shapes = [(a + 1, b + 1) for a, b in itertools.pairwise(widths)]
        stops = np.cumsum([a * b for a, b in shapes]).tolist()
        self.parts = list(zip([0, *stops], stops, shapes))

    def __call__(self, theta, target, entropy):
        *directed, top = (theta[a:b].reshape(shape) for a, b, shape in self.parts)
        fields = self.codes[-1] @ top
        hidden = fields[:, 1:]
        if self.signed:
            free, means = np.logaddexp(hidden, -hidden), np.tanh(fields)
        else:
            free, means = np.logaddexp(0, hidden), expit(fields)
        means[:, 0] = 1
        log_r = fields[:, 0] + free.sum(axis=1)
        r = np.exp(log_r - log_r.max())
        r /= r.sum()
        passes = []
        for level in reversed(range(len(directed))):
            scores = self.codes[level + 1] @ directed[level].T @ self.codes[level].T
            table = np.exp(scores - scores.max(axis=1, keepdims=True))
            table *= (r / table.sum(axis=1))[:, None]
            below = table.sum(axis=0) + 1e-300
            passes.append((level, table, r, below))
            r = below
        loss = -target @ np.log(r + 1e-300) - entropy
        w, gradient = r - target, []
        for level, joint, above, below in reversed(passes):
            tilted = joint * (w / below)
            w = tilted.sum(axis=1)
            excess = tilted - joint * (w / (above + 1e-300))[:, None]
            gradient.append((self.codes[level].T @ excess.T @ self.codes[level + 1]).ravel())
        gradient.append(((self.codes[-1].T * w) @ means).ravel())
        return loss, np.concatenate(gradient)


def scipy_fits(targets, widths, signed, seed=0):
    """One run of L-BFGS-B for each flat target, with scipy's default tolerances."""
    objective, rng, losses = Objective(widths, signed), np.random.default_rng(seed), []
    for target in targets:
        theta = np.concatenate([block.ravel() for block in start(widths, signed, rng)])
        arguments = (target, -xlogy(target, target).sum())
        losses.append(minimize(objective, theta, arguments, method="L-BFGS-B", jac=True).fun)
    return np.array(losses)


def jax_fitter(widths, steps=1000):
    """Return a compiled function from flat targets to divergences: Adam under jit and vmap."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    tables = [jnp.asarray(codes(width, signed=True)) for width in widths[:-1]]

    def loss(blocks, target):
        fields = tables[-1] @ blocks[-1]
        r = jax.nn.softmax(fields[:, 0] + jnp.logaddexp(fields[:, 1:], -fields[:, 1:]).sum(axis=1))
        for level in reversed(range(len(blocks) - 1)):
            r = r @ jax.nn.softmax(tables[level + 1] @ blocks[level].T @ tables[level].T)
        return jnp.sum(jax.scipy.special.xlogy(target, target) - target * jnp.log(r))

    def adam(blocks, target):
        def update(state, step):
            blocks, mean, square = state
            gradient = jax.grad(loss)(blocks, target)
            mean = [0.9 * m + 0.1 * g for m, g in zip(mean, gradient)]
            square = [0.99 * s + 0.01 * g**2 for s, g in zip(square, gradient)]
            rate = 0.1 * (1 - step / steps) * jnp.sqrt(1 - 0.99**step) / (1 - 0.9**step)
            blocks = [b - rate * m / (jnp.sqrt(s) + 1e-12) for b, m, s in zip(blocks, mean, square)]
            return (blocks, mean, square), None

        zeros = [jnp.zeros_like(block) for block in blocks]
        state, _ = jax.lax.scan(update, (blocks, zeros, zeros), jnp.arange(1.0, steps + 1))
        return loss(state[0], target)

    compiled = jax.jit(jax.vmap(adam))

    def fits(targets):
        rng = np.random.default_rng(0)
        blocks = [np.array(level) for level in zip(*(start(widths, True, rng) for _ in targets))]
        return np.asarray(compiled(blocks, targets))

    return fits
