"""Logistic coefficients with Wald intervals, in each term's own units."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from scoring.models.model_selection import Estimate
from scoring.models.preprocessing import Term, fit_preprocessor
from scoring.models.sample import Sample
from scoring.models.spec import Feature

# Too weak to change a well-determined estimate. It keeps a coefficient finite under separation (a category with no
# positives) or collinearity, and the wide interval then shows the uncertainty.
RIDGE_PENALTY = 1e-3


def estimate_coefficients(
    sample: Sample, features: Sequence[Feature], *, use_log1p: bool
) -> dict[Term | None, Estimate]:
    """Return the estimate for each term. The key None is the intercept."""
    preprocessor, standardized = fit_preprocessor(sample.rows, features, "standard", use_log1p=use_log1p)
    terms, scaler, inputs = preprocessor.terms, preprocessor.pipeline["scaler"], standardized.astype(np.float64)
    model = LogisticRegression(alpha=RIDGE_PENALTY, solver="newton-cholesky", tol=1e-8).fit(inputs, sample.labels)
    probabilities = model.predict_proba(inputs)[:, 1]
    design = np.column_stack([np.ones(len(sample)), inputs])
    information = (design.T * (probabilities * (1 - probabilities))) @ design + RIDGE_PENALTY * np.diag(
        [0, *[1] * len(terms)]
    )

    unscale = np.diag(np.r_[1, 1 / scaler.scale_])
    unscale[0, 1:] = -scaler.mean_ / scaler.scale_
    values = unscale @ np.r_[model.intercept_, model.coef_[0]]
    variances = np.diag(unscale @ np.linalg.inv(information) @ unscale.T)
    return dict(zip([None, *terms], map(Estimate.from_variance, values, variances, strict=False), strict=True))
