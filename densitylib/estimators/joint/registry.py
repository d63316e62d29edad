"""Every model of several columns by its key."""

from densitylib.core.estimator import RegistryEntry
from densitylib.estimators.joint.autoencoder import Autoencoder
from densitylib.estimators.joint.copula import Copula, Independent
from densitylib.estimators.joint.kde import MultivariateKde
from densitylib.estimators.joint.mixture import MultivariateMixture, MultivariateT
from densitylib.estimators.joint.normal import MultivariateNormal
from densitylib.estimators.joint.pca import Pca

SEVERAL_COLUMNS: dict[str, RegistryEntry] = {
    "independent": RegistryEntry("Independent columns", Independent()),
    "normal": RegistryEntry("Gaussian", MultivariateNormal(shrinkage=0.0)),
    "normal_diagonal": RegistryEntry("Gaussian, diagonal", MultivariateNormal(shrinkage=1.0)),
    "normal_shrunk": RegistryEntry("Gaussian, shrunk", MultivariateNormal()),
    "student_t": RegistryEntry("Student t", MultivariateT()),
    "mixture": RegistryEntry("Gaussian mixture", MultivariateMixture()),
    "mixture_tied": RegistryEntry("Mixture, tied", MultivariateMixture(covariance="tied")),
    "mixture_diagonal": RegistryEntry(
        "Mixture, diagonal", MultivariateMixture(covariance="diagonal")
    ),
    "mixture_spherical": RegistryEntry(
        "Mixture, spherical", MultivariateMixture(covariance="spherical")
    ),
    "mixture_t": RegistryEntry("Mixture of t", MultivariateMixture(heavy=True)),
    "kde": RegistryEntry("KDE", MultivariateKde()),
    "pca": RegistryEntry("Probabilistic PCA", Pca()),
    "pca_mixture": RegistryEntry("PCA, then a mixture", Pca(leading="mixture")),
    "pca_kde": RegistryEntry("PCA, then KDE", Pca(leading="kde")),
    "autoencoder": RegistryEntry("Autoencoder", Autoencoder()),
    "copula": RegistryEntry("Copula, Gaussian", Copula(MultivariateNormal())),
    "copula_t": RegistryEntry("Copula, t", Copula(MultivariateT())),
    "copula_mixture": RegistryEntry(
        "Copula, mixture of t", Copula(MultivariateMixture(heavy=True))
    ),
    "copula_smooth": RegistryEntry(
        "Copula, smooth margins", Copula(MultivariateMixture(heavy=True), "smooth")
    ),
    "copula_kde": RegistryEntry("Copula, KDE", Copula(MultivariateKde())),
}
