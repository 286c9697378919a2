import pytest

from verifier.locate.words import column_role, label_role

HEADERS = {
    "threshold": ["Threshold", "cut-off", "t", "Prob. cutoff"],
    "tp": ["TP", "TrueDefault", "True Positives (TP)", "# true_pos", "Caught"],
    "fp": ["FalseDefault", "False alarms", "FPs"],
    "tn": ["TruePay", "Correctly predicted paying"],
    "fn": ["FalsePay", "Missed defaults", "FN count"],
    "fpr": ["FPR", "False Positive Rate", "FP rate", "1 - Specificity"],
    "tpr": ["TPR (Recall)", "True positive rate"],
    "recall": ["Recall", "Sensitivity"],
    "f1": ["F1", "F1 Score", "F-measure"],
    "area": ["Area", "AUC slice", "Trapezoid"],
    "net": ["Net", "Net Result ($k)", "Expected cost", "Profit"],
    None: ["Check sum", "TP Benefit", "FP cost", "Net if FN doubled", "Width", "Notes"],
}
LABELS = {
    "cutoff": ["Threshold:", "Cutoff", "Classification threshold"],
    "auc": ["AUC", "Area under the ROC curve", "AUC with demographics"],
    "optimal_threshold": ["Optimal threshold", "Best cutoff", "Threshold that maximizes net"],
    "optimal_net": ["Max net", "Net at the best threshold"],
    "fp": ["Cost per FP", "Falsely Predict Default (FP)"],
    None: ["Target recall", "Optimal threshold if FN doubled", "Threshold for 80% recall", "Net at 0.5"],
}


@pytest.mark.parametrize(("role_of", "texts"), [(column_role, HEADERS), (label_role, LABELS)])
def test_roles(role_of, texts):
    expected = {text: role for role, each in texts.items() for text in each}
    assert {text: role_of(text) for text in expected} == expected
