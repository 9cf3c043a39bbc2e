"""Fits models in the form that rrspider.fields.models applies: a linear model, and boosted trees on top of it."""

from collections import Counter
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from rrspider.fields.models import HOPELESS

MIN_SITES = 3  # that have a feature: a rarer one would be a rule for one site
MIN_WEIGHT = 0.02
SHARED = "role_"  # starts the features that mean the same for every role
SHARED_SCALE, COMMON_SCALE, BIAS_SCALE = 2.0, 0.6, 5.0  # the larger, the less a weight is held back


class Example(NamedTuple):
    site: str
    model: str
    features: dict
    worth: float  # 0.4 is 0.4 of a yes and 0.6 of a no
    weight: float
    group: str = ""  # of the examples of which one at most is chosen


class Settings(NamedTuple):
    strength: float  # the variance of a weight before any example is seen
    trees: int
    leaves: int
    ranking: float = 0.0  # the share of the linear loss that is for choosing within a group
    linear_share: float = 0.7


class Learner:
    """Holds the examples of some models as a matrix, to fit on any subset of the sites."""

    def __init__(self, examples, settings):
        self._settings = settings
        sites = Counter(name for _, name in {(one.site, name) for one in examples for name in one.features})
        self._names = sorted(name for name, count in sites.items() if count >= MIN_SITES)
        numbers = {name: number for number, name in enumerate(self._names)}
        rows = [[(numbers[name], v) for name, v in one.features.items() if v and name in numbers] for one in examples]
        columns, values = zip(*(pair for row in rows for pair in row), strict=True)
        starts = np.cumsum([0, *map(len, rows)])
        self._matrix = sparse.csr_matrix((np.array(values, float), columns, starts), (len(rows), len(numbers)))
        self._scales = 1 / np.maximum(abs(self._matrix).max(axis=0).toarray().ravel() / 3, 1)
        self._sites = np.array([one.site for one in examples])
        self._worths, self._weights = np.array([(one.worth, one.weight) for one in examples]).T
        self._models, self._model_of = np.unique([one.model for one in examples], return_inverse=True)
        self._groups = np.unique([one.group for one in examples], return_inverse=True)[1]

    def fit(self, without=()):
        """Return the models by name, fitted without these sites."""
        used = ~np.isin(self._sites, list(without))
        return {
            str(name): self._model(used & (self._model_of == number), *linear)
            for number, (name, linear) in enumerate(zip(self._models, self._linear(used), strict=True))
        }

    def _linear(self, rows):
        """Return each model's bias and weights. Each weight is a part of its own and a part that all models share."""
        own = self._matrix[rows].multiply(self._scales).tocoo()
        models, count, width = self._model_of[rows], len(self._models), len(self._names)
        common = np.array([SHARED_SCALE if name.startswith(SHARED) else COMMON_SCALE for name in self._names])
        blocks = [
            sparse.coo_matrix((own.data, (own.row, own.col + width * models[own.row])), (len(models), width * count)),
            own.multiply(common),
            sparse.coo_matrix((np.full(len(models), BIAS_SCALE), (np.arange(len(models)), models))),
        ]
        found = self._minimised(sparse.hstack(blocks, "csr"), rows)
        weights = found[: width * count].reshape(count, width) + common * found[width * count : -count]
        weights[abs(weights) < MIN_WEIGHT] = 0
        return zip(BIAS_SCALE * found[-count:], weights * self._scales, strict=True)

    def _minimised(self, matrix, rows):
        """The loss is logistic for each example, and a softmax over each group in which choosing none is an option."""
        worths, weights, groups = self._worths[rows], self._weights[rows], self._groups[rows]
        ranking, strength, transposed = self._settings.ranking, self._settings.strength, matrix.T.tocsr()
        right = np.where(worths > 0.5, worths * weights, 0)
        group_weights = np.zeros(groups.max() + 1)
        np.maximum.at(group_weights, groups, ranking * weights)

        def loss(coefficients):
            scores = np.clip(matrix @ coefficients, -30, 30)
            odds, each = np.exp(scores), (1 - ranking) * weights
            every, wanted = 1 + np.bincount(groups, odds), np.bincount(groups, odds * right)
            wanted[wanted == 0] = 1
            total = each @ (np.log1p(odds) - worths * scores) + group_weights @ np.log(every / wanted)
            slopes = each * (odds / (1 + odds) - worths)
            slopes += group_weights[groups] * odds * (1 / every[groups] - right / wanted[groups])
            return total + coefficients @ coefficients / (2 * strength), transposed @ slopes + coefficients / strength

        return minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x

    def _model(self, rows, bias, weights):
        matrix, share = self._matrix[rows], self._settings.linear_share
        linear = matrix @ weights + bias
        hopeful = linear > HOPELESS
        settings = {
            "objective": "cross_entropy", "learning_rate": 0.08, "num_leaves": self._settings.leaves,
            "min_data_in_leaf": 12, "lambda_l2": 3, "feature_fraction": 0.3, "max_bin": 31,
            "min_sum_hessian_in_leaf": 0.5, "deterministic": True, "num_threads": 1, "verbose": -1,
        }  # fmt: skip
        worths, shares = self._worths[rows][hopeful], self._weights[rows][hopeful]
        data = lightgbm.Dataset(matrix[hopeful], worths, weight=shares, init_score=share * linear[hopeful])
        trees = lightgbm.train(settings, data, self._settings.trees).dump_model()["tree_info"]
        return {
            "bias": round(bias, 3),
            "weights": {name: float(f"{w:.3g}") for name, w in zip(self._names, weights, strict=True) if w},
            "linear_share": share,
            "trees": [self._branch(tree["tree_structure"]) for tree in trees],
        }

    def _branch(self, node):
        if "leaf_value" in node:
            return round(node["leaf_value"], 3)
        branches = (self._branch(node[side]) for side in ("left_child", "right_child"))
        return [self._names[node["split_feature"]], round(node["threshold"], 4), *branches]
