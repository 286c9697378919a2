"""What students call things: from a header or a label to the role that it names."""

import re

Words = frozenset[str]


def _set(text: str) -> Words:
    return frozenset(text.split())


POSITIVE = _set(
    "1 positive positives pos default defaults defaulted defaulting defaulter defaulters bad "
    "churn churned yes event flagged"
)
NEGATIVE = _set("0 negative negatives neg pay pays paid paying payer payers good stay stayed no non not")
MONEY = _set(
    "cost costs benefit benefits value gain gains loss losses saving savings payoff price "
    "revenue penalty profit $"
)
SCENARIO = _set("double doubled doubling 2x x2 twice scenario if alt alternative")
BEST = _set("optimal optimum best opt max maximum highest chosen maximises maximizes maximising maximizing")
THRESHOLD = _set("threshold thresholds thresh thr thresold treshold cutoff cutoffs cut cutpoint tau")
NET = _set("net profit payoff value result benefit gain total expected ev pnl outcome cost return money")
OUTCOME = _set(
    "y outcome target actual label bad default defaulted churn churned survived response observed class event"
)
PROBABILITY = _set("prob probs probability probablity probabilities phat pd fitted lpm sigmoid")
PREDICTION = _set("pred predicted prediction predictions hat yhat flag flagged decision classified")
SCORE = _set("score scores risk p fit estimate")
WORKING = _set("likelihood ll loglik residual residuals error errors squared correct rank")
INTERCEPT = _set("intercept const constant b0 beta0")
AREA = _set("area auc auroc trapezoid trapezoids trapezoidal trapezium trap strip slice segment")
HELPER = _set("check checksum cumulative running width height delta avg average diff change")
FILLER = _set(  # words that leave a label's meaning as it is
    "the a of at for to in per is my our 0 5 05 50 1 2 model m1 m2 base demo demographic demographics with "
    "ex ex1 ex2 exercise ols logit score value rate count number n # off total final k usd thousand "
    "thousands $ classification probability prob decision current"
)

_RIGHTLY = "(true|correct(ly)?|right(ly)?)(predict(ed)?)?"
_WRONGLY = "(false(ly)?|wrong(ly)?|incorrect(ly)?)(predict(ed)?)?"
_FLAGGED = "(pos|default|bad|churn|yes|flag|alarm)"
_PASSED = "(neg|pay|paid|good|stay|no|clear)"
_LOST_CUSTOMER = "(good|payer|paying).*(refused|flagged|lost)|(refus|los).*good"
CORNER_PHRASES = {  # searched for in the words run together, in this order
    "fp": f"{_WRONGLY}{_FLAGGED}|typei(?!i)|type1|{_LOST_CUSTOMER}",
    "fn": f"{_WRONGLY}{_PASSED}|miss(ed|es|inga|$)|typeii|type2|writeoff",
    "tp": f"{_RIGHTLY}{_FLAGGED}|caught|catch|hits?$|avoid",
    "tn": f"{_RIGHTLY}{_PASSED}|correctreject|cleared",
}
METRIC_PHRASES = {  # matched with up to three whole words run together, in this order
    "fpr": "fpr|f(alse)?p(os(itive)?)?rate|falsealarmrate|fallout|(1|one)(minus)?(spec(ificity)?|tnr)",
    "tpr": "tpr|t(rue)?p(os(itive)?)?rate|hitrate",
    "specificity": "spec(ificity)?|tnr|t(rue)?n(eg(ative)?)?rate",
    "f1": "f1|fscore|fmeasure",
    "precision": "prec(ision)?|ppv|positivepredictive",
    "recall": "rec(all)?|sens(itivity)?",
    "accuracy": "acc(uracy)?",
}


def words(text: str) -> list[str]:
    """`TrueDefault`, `true_default` and `True default:` are all ["true", "default"]."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", text[:200])
    return re.findall(r"[^\W_]+|[$#%]", spaced.casefold())


def has(text: str, vocabulary: Words) -> bool:
    """A number on the end of a word is ignored: prob2 is a prob."""
    return any(word in vocabulary or word.rstrip("0123456789") in vocabulary for word in words(text))


def same_name(text: str) -> str:
    """The form in which a coefficient's label is matched with a header."""
    return "".join(re.findall(r"[^\W_]+", text.casefold()))


def class_named(text: str) -> int | None:
    """1 for "Default", 0 for "Pay" or "No default"."""
    return 0 if has(text, NEGATIVE) else 1 if has(text, POSITIVE) else None


def corner(text: str) -> str | None:
    """Which of tp, fp, tn and fn this mentions. The handout's FalsePay is a false negative."""
    said = words(text)
    plain = [word.rstrip("s12") for word in said]
    if found := [word for word in plain if word in ("tp", "fp", "tn", "fn")]:
        return found[0] if len(set(found)) == 1 else None
    joined = "".join(said)
    for role, pattern in CORNER_PHRASES.items():
        if re.search(pattern, joined):
            return role
    return None


def metric(text: str) -> str | None:
    said = words(text)
    runs = {"".join(said[start:end]) for start in range(len(said)) for end in range(start + 1, start + 4)}
    for role, pattern in METRIC_PHRASES.items():
        if any(re.fullmatch(f"({pattern})[12]?", run) for run in runs):
            return role
    return None


def column_role(header: str) -> str | None:
    """The role of a threshold table's column."""
    said = set(words(header))
    if said & (SCENARIO | HELPER):
        return None
    if said & AREA:
        return "area"
    if role := metric(header):
        return role
    if role := corner(header):
        return None if said & (MONEY | {"rate", "%"}) else role
    if said & THRESHOLD or said == {"t"}:
        return None if said & (BEST | NET - {"value"}) else "threshold"
    return "net" if said & NET or said == {"p", "l"} else None


def label_role(label: str) -> str | None:
    """The role of a labelled cell. A label that says more than this knows is left alone."""
    said = set(words(re.sub(r"\(.*?\)", "", label)) or words(label))
    if has(label, SCENARIO):
        return None
    if said & {"auc", "auroc"} or {"area", "under"} <= said or {"area", "roc"} <= said:
        return "auc" if said <= FILLER | AREA | _set("under roc curve rule sum") else None
    if said & BEST and said <= FILLER | BEST | THRESHOLD | NET | _set("that which by on"):
        first = next((word for word in words(label) if word in THRESHOLD | NET), "")
        return "optimal_threshold" if first in THRESHOLD else "optimal_net" if first else "optimum"
    if said & THRESHOLD and said <= FILLER | THRESHOLD | _set("flag above default used class"):
        return "cutoff"
    return None if "%" in said or said & (BEST | _set("target goal")) else metric(label) or corner(label)
