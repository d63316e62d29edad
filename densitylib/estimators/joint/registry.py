"""Every model of several columns by its key."""

from densitylib.core.estimator import RegistryEntry
from densitylib.estimators.joint.autoencoder import Autoencoder
from densitylib.estimators.joint.copula import Copula, Independent
from densitylib.estimators.joint.kde import Kde
from densitylib.estimators.joint.mixture import Mixture, StudentT
from densitylib.estimators.joint.normal import Normal
from densitylib.estimators.joint.pca import Pca

SEVERAL_COLUMNS: dict[str, RegistryEntry] = {
    "independent": RegistryEntry("Independent columns", Independent()),
    "normal": RegistryEntry("Gaussian", Normal(shrinkage=0.0)),
    "normal_diagonal": RegistryEntry("Gaussian, diagonal", Normal(shrinkage=1.0)),
    "normal_shrunk": RegistryEntry("Gaussian, shrunk", Normal()),
    "student_t": RegistryEntry("Student t", StudentT()),
    "mixture": RegistryEntry("Gaussian mixture", Mixture()),
    "mixture_tied": RegistryEntry("Mixture, tied", Mixture(covariance="tied")),
    "mixture_diagonal": RegistryEntry("Mixture, diagonal", Mixture(covariance="diagonal")),
    "mixture_spherical": RegistryEntry("Mixture, spherical", Mixture(covariance="spherical")),
    "mixture_t": RegistryEntry("Mixture of t", Mixture(heavy=True)),
    "kde": RegistryEntry("KDE", Kde()),
    "pca": RegistryEntry("Probabilistic PCA", Pca()),
    "pca_mixture": RegistryEntry("PCA, then a mixture", Pca(leading="mixture")),
    "pca_kde": RegistryEntry("PCA, then KDE", Pca(leading="kde")),
    "autoencoder": RegistryEntry("Autoencoder", Autoencoder()),
    "copula": RegistryEntry("Copula, Gaussian", Copula(Normal())),
    "copula_t": RegistryEntry("Copula, t", Copula(StudentT())),
    "copula_mixture": RegistryEntry("Copula, mixture of t", Copula(Mixture(heavy=True))),
    "copula_smooth": RegistryEntry("Copula, smooth margins", Copula(Mixture(heavy=True), "smooth")),
    "copula_kde": RegistryEntry("Copula, KDE", Copula(Kde())),
}
