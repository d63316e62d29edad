"""What exported code needs beyond scipy's own distributions, as source text."""

KUMARASWAMY = """
class Kumaraswamy(stats.rv_continuous):
    def _pdf(self, x, a, b):
        return a * b * x ** (a - 1) * np.exp(special.xlog1py(b - 1, -(x**a)))

    def _cdf(self, x, a, b):
        return -np.expm1(b * np.log1p(-(x**a)))

    def _ppf(self, p, a, b):
        return (-np.expm1(np.log1p(-p) / b)) ** (1 / a)
"""

ZIPF = """
class Zipf(type(stats.zipf)):
    # scipy's own CDF adds up every term, which a heavy tail makes too many.
    def _sf(self, k, a):
        return special.zeta(a, np.floor(k) + 1) / special.zeta(a)

    def _cdf(self, k, a):
        return 1 - self._sf(k, a)
"""

ZERO_INFLATED = '''
def zero_inflated(law, extra):
    """With probability `extra` a zero, and otherwise a draw from `law`."""

    class ZeroInflated(stats.rv_discrete):
        def _pmf(self, k):
            return extra * (k == 0) + (1 - extra) * law.pmf(k)

        def _cdf(self, k):
            return extra + (1 - extra) * law.cdf(k)

        def _sf(self, k):
            return (1 - extra) * law.sf(k)

        def _ppf(self, p):
            return np.maximum(law.ppf(np.maximum(p - extra, 0) / (1 - extra)), 0)

    return ZeroInflated()()
'''

TRUNCATED = '''
class Truncated:
    """`law`, given that the value lies in one of the intervals."""

    def __init__(self, law, intervals):
        self.law = law
        self.low, self.high = np.transpose(intervals)
        self.level, self.inverse = law.cdf, law.ppf
        if law.cdf(self.low[0]) > 0.999:  # far out, only the upper tail keeps its digits
            self.level, self.inverse = (lambda x: -law.sf(x)), (lambda u: law.isf(-u))
        self.starts = self.level(self.low)
        self.totals = np.append(0, np.cumsum(self.level(self.high) - self.starts))

    def pdf(self, x):
        column = np.expand_dims(x, -1)
        inside = ((self.low <= column) & (column <= self.high)).any(axis=-1)
        return np.where(inside, self.law.pdf(x) / self.totals[-1], 0)

    def cdf(self, x):
        ends = np.clip(np.expand_dims(x, -1), self.low, self.high)
        return (self.level(ends) - self.starts).sum(axis=-1) / self.totals[-1]

    def sf(self, x):
        return 1 - self.cdf(x)

    def ppf(self, p):
        wanted = np.multiply(p, self.totals[-1])
        at = np.searchsorted(self.totals[1:-1], wanted)
        return self.inverse(self.starts[at] + (wanted - self.totals[at]))

    def rvs(self, size=1, random_state=None):
        return self.ppf(np.random.default_rng(random_state).random(size))
'''

POINT_MASSES = '''
class PointMasses:
    """A point mass at each of `values`, and `law` for the rest."""

    def __init__(self, law, values, masses, width):
        self.law, self.values, self.masses = law, np.array(values), np.array(masses)
        self.width, self.rest = width, 1 - sum(masses)

    def pdf(self, x):
        """Each mass is spread over a cell of the given width."""
        near = abs(np.expand_dims(x, -1) - self.values) < self.width / 2
        return near @ self.masses / self.width + self.rest * self.law.pdf(x)

    def cdf(self, x):
        passed = np.expand_dims(x, -1) >= self.values
        return passed @ self.masses + self.rest * self.law.cdf(x)

    def sf(self, x):
        ahead = np.expand_dims(x, -1) < self.values
        return ahead @ self.masses + self.rest * self.law.sf(x)

    def ppf(self, p):
        tops = self.cdf(self.values)
        taken = np.clip(np.expand_dims(p, -1) - (tops - self.masses), 0, self.masses)
        x = self.law.ppf(np.clip((p - taken.sum(axis=-1)) / self.rest, 0, 1))
        for value, top, mass in zip(self.values, tops, self.masses):
            x = np.where((top - mass < p) & (p <= top), value, x)
        return x

    def rvs(self, size=1, random_state=None):
        return self.ppf(np.random.default_rng(random_state).random(size))
'''
