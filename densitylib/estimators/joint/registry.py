"""Every model of several columns by its key."""

from densitylib.core.estimator import Model
from densitylib.estimators.joint.autoencoder import Autoencoder
from densitylib.estimators.joint.copula import Copula, Independent
from densitylib.estimators.joint.kde import Kde
from densitylib.estimators.joint.mixture import Mixture, StudentT
from densitylib.estimators.joint.normal import Normal
from densitylib.estimators.joint.pca import Pca

SEVERAL_COLUMNS: dict[str, Model] = {
    "independent": Model("Independent columns", Independent()),
    "normal": Model("Gaussian", Normal(shrinkage=0.0)),
    "normal_diagonal": Model("Gaussian, diagonal", Normal(shrinkage=1.0)),
    "normal_shrunk": Model("Gaussian, shrunk", Normal()),
    "student_t": Model("Student t", StudentT()),
    "mixture": Model("Gaussian mixture", Mixture()),
    "mixture_tied": Model("Mixture, tied", Mixture(covariance="tied")),
    "mixture_diagonal": Model("Mixture, diagonal", Mixture(covariance="diagonal")),
    "mixture_spherical": Model("Mixture, spherical", Mixture(covariance="spherical")),
    "mixture_t": Model("Mixture of t", Mixture(heavy=True)),
    "kde": Model("KDE", Kde()),
    "pca": Model("Probabilistic PCA", Pca()),
    "pca_mixture": Model("PCA, then a mixture", Pca(leading="mixture")),
    "pca_kde": Model("PCA, then KDE", Pca(leading="kde")),
    "autoencoder": Model("Autoencoder", Autoencoder()),
    "copula": Model("Copula, Gaussian", Copula(Normal())),
    "copula_t": Model("Copula, t", Copula(StudentT())),
    "copula_mixture": Model("Copula, mixture of t", Copula(Mixture(heavy=True))),
    "copula_smooth": Model("Copula, smooth margins", Copula(Mixture(heavy=True), "smooth")),
    "copula_kde": Model("Copula, KDE", Copula(Kde())),
}
