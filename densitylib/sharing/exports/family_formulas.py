"""Each family in the words of R and of Excel. Names in braces are the keywords of its scipy law."""

# The stem of base R's d, p and q functions, and their arguments.
R_FUNCTIONS = {
    "normal": ("norm", "mean = {loc}, sd = {scale}"),
    "logistic": ("logis", "location = {loc}, scale = {scale}"),
    "cauchy": ("cauchy", "location = {loc}, scale = {scale}"),
    "exponential": ("exp", "rate = {rate}"),
    "gamma": ("gamma", "shape = {a}, rate = {rate}"),
    "lognormal": ("lnorm", "meanlog = {meanlog}, sdlog = {s}"),
    "weibull": ("weibull", "shape = {c}, scale = {scale}"),
    "uniform": ("unif", "min = {lower}, max = {upper}"),
    "poisson": ("pois", "lambda = {mu}"),
    "negative_binomial": ("nbinom", "size = {n}, prob = {p}"),
    "geometric": ("geom", "prob = {p}"),
    "binomial": ("binom", "size = {n}, prob = {p}"),
}

# The stem of Excel's .DIST function, its arguments, and whether it has an .INV of the same form.
# T.DIST and NEGBINOM.DIST are left out, since they cut a fractional parameter to a whole number.
EXCEL_FUNCTIONS = {
    "normal": ("NORM", "{loc}, {scale}", True),
    "exponential": ("GAMMA", "1, {scale}", True),
    "gamma": ("GAMMA", "{a}, {scale}", True),
    "lognormal": ("LOGNORM", "{meanlog}, {s}", True),
    "poisson": ("POISSON", "{mu}", False),
    "binomial": ("BINOM", "{n}, {p}", False),
}

_BELL = "exp(-({}^2)/2)/sqrt(2*pi)"
_JOHNSON = "({a} + {b}*asinh({z}))"
_EXTREME = "(1 - {c}*{z})^(1/{c})"

# The density, CDF and quantile (of the share u) of z = (x - loc) / scale, in R's notation.
# Excel reads -a^b as (-a)^b, so every negated power has brackets.
# fmt: off
ARITHMETIC: dict[str, tuple[str, str, str | None]] = {
    "student_t": (
        "exp(lgamma(({df} + 1)/2) - lgamma({df}/2))/sqrt({df}*pi)"
        "*(1 + {z}^2/{df})^(-({df} + 1)/2)",
        "0.5 + sign({z})*pbeta({z}^2/({df} + {z}^2), 0.5, {df}/2)/2", None),
    "logistic": ("exp(-abs({z}))/(1 + exp(-abs({z})))^2", "0.5 + tanh({z}/2)/2",
                 "log({u}/(1 - {u}))"),
    "laplace": ("exp(-abs({z}))/2", "0.5 + sign({z})*(1 - exp(-abs({z})))/2",
                "sign(0.5 - {u})*log(1 - abs(2*{u} - 1))"),
    "cauchy": ("1/(pi*(1 + {z}^2))", "0.5 + atan({z})/pi", "tan(pi*({u} - 0.5))"),
    "generalised_normal": ("{beta}/2*exp(-(abs({z})^{beta}) - lgamma(1/{beta}))",
                           "0.5 + sign({z})*pgamma(abs({z})^{beta}, 1/{beta}, 1, TRUE)/2", None),
    "johnson_su": ("{b}/sqrt(1 + {z}^2)*" + _BELL.format(_JOHNSON), f"pnorm({_JOHNSON})",
                   "sinh((qnorm({u}) - {a})/{b})"),
    "gumbel": ("exp(-{z} - exp(-{z}))", "exp(-exp(-{z}))", "-log(-log({u}))"),
    "gumbel_minimum": ("exp({z} - exp({z}))", "1 - exp(-exp({z}))", "log(-log(1 - {u}))"),
    "gev": (f"exp(-({_EXTREME}))*(1 - {{c}}*{{z}})^(1/{{c}} - 1)", f"exp(-({_EXTREME}))",
            "(1 - (-log({u}))^{c})/{c}"),
    "frechet": ("{c}*{z}^(-{c} - 1)*exp(-({z}^(-{c})))", "exp(-({z}^(-{c})))",
                "(-log({u}))^(-1/{c})"),
    "generalised_pareto": ("(1 + {c}*{z})^(-1/{c} - 1)", "1 - (1 + {c}*{z})^(-1/{c})",
                           "((1 - {u})^(-{c}) - 1)/{c}"),
    "generalised_gamma": ("abs({c})*exp(({c}*{a} - 1)*log({z}) - {z}^{c} - lgamma({a}))",
                          "0.5 + sign({c})*(pgamma({z}^{c}, {a}, 1, TRUE) - 0.5)", None),
    "weibull": ("{c}*{z}^({c} - 1)*exp(-({z}^{c}))", "1 - exp(-({z}^{c}))",
                "(-log(1 - {u}))^(1/{c})"),
    "log_logistic": ("{c}/{z}/({z}^{c} + 2 + {z}^(-{c}))", "1/(1 + {z}^(-{c}))",
                     "({u}/(1 - {u}))^(1/{c})"),
    "inverse_gamma": ("exp(-({a} + 1)*log({z}) - 1/{z} - lgamma({a}))",
                      "1 - pgamma(1/{z}, {a}, 1, TRUE)", None),
    "rayleigh": ("{z}*exp(-({z}^2)/2)", "1 - exp(-({z}^2)/2)", "sqrt(-2*log(1 - {u}))"),
    "half_normal": ("2*" + _BELL.format("{z}"), "2*pnorm({z}) - 1", "qnorm((1 + {u})/2)"),
    "gompertz": ("{c}*exp({z} - {c}*(exp({z}) - 1))", "1 - exp(-{c}*(exp({z}) - 1))",
                 "log(1 - log(1 - {u})/{c})"),
    "burr": ("{c}*{d}*{z}^({c} - 1)*(1 + {z}^{c})^(-{d} - 1)", "1 - (1 + {z}^{c})^(-{d})",
             "((1 - {u})^(-1/{d}) - 1)^(1/{c})"),
    "pareto": ("{b}*{z}^(-{b} - 1)", "1 - {z}^(-{b})", "(1 - {u})^(-1/{b})"),
    "lomax": ("{c}*(1 + {z})^(-{c} - 1)", "1 - (1 + {z})^(-{c})", "(1 - {u})^(-1/{c}) - 1"),
    "uniform": ("1", "{z}", "{u}"),
    "triangular": ("ifelse({z} < {c}, 2*{z}/{c}, 2*(1 - {z})/(1 - {c}))",
                   "ifelse({z} < {c}, {z}^2/{c}, 1 - (1 - {z})^2/(1 - {c}))",
                   "ifelse({u} < {c}, sqrt({u}*{c}), 1 - sqrt((1 - {u})*(1 - {c})))"),
    "beta": ("exp(({a} - 1)*log({z}) + ({b} - 1)*log(1 - {z})"
             " + lgamma({a} + {b}) - lgamma({a}) - lgamma({b}))",
             "pbeta({z}, {a}, {b})", "qbeta({u}, {a}, {b})"),
    "kumaraswamy": ("{a}*{b}*{z}^({a} - 1)*(1 - {z}^{a})^({b} - 1)", "1 - (1 - {z}^{a})^{b}",
                    "(1 - (1 - {u})^(1/{b}))^(1/{a})"),
    "negative_binomial": ("exp(lgamma({z} + {n}) - lgamma({n}) - lgamma({z} + 1)"
                          " + {n}*log({p}) + {z}*log(1 - {p}))",
                          "pbeta({p}, {n}, floor({z}) + 1)", None),
    "geometric": ("{p}*(1 - {p})^{z}", "1 - (1 - {p})^(floor({z}) + 1)", None),
}
# fmt: on

# R's names that Excel spells otherwise than in capitals. The old names take R's arguments.
EXCEL_NAMES = {
    "ifelse": "IF",
    "log": "LN",
    "pmin": "MIN",
    "pmax": "MAX",
    "floor": "INT",
    "pi": "PI()",
    "lgamma": "GAMMALN",
    "pnorm": "NORMSDIST",
    "qnorm": "NORMSINV",
    "pbeta": "BETADIST",
    "qbeta": "BETAINV",
    "pgamma": "GAMMADIST",
    "x": "A1",
    "p": "A1",
}
