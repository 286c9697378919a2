"""What students call things."""

# Each student keeps to one set of headers.
_KEYS = "threshold|tp|fp|tn|fn|check|precision|recall|f1|tpr|fpr|specificity|accuracy|area|net"
_HEADERS = [
    "Threshold|TrueDefault|FalseDefault|TruePay|FalsePay|Check Sum|Precision|Recall|F1|TPR|FPR"
    "|Specificity|Accuracy|AUC|Cost",
    "Threshold|TP|FP|TN|FN|Total|Precision|Recall|F1 Score|TPR|FPR|Specificity|Accuracy|Area|Net Result",
    "Threshold|True Positives|False Positives|True Negatives|False Negatives|Sum|Precision|Recall|F1-score"
    "|True Positive Rate|False Positive Rate|Specificity|Accuracy|Trapezoid|Expected Cost/Benefit",
    "cutoff|tp|fp|tn|fn|n|prec|rec|f1|tpr|fpr|spec|acc|auc_piece|net",
    "Threshold|True Default|False Default|True Pay|False Pay|check|Precision|Recall|F1|Sensitivity"
    "|1 - Specificity|Specificity|Accuracy|AUC slice|Profit",
    "Thresh|True Pos (TP)|False Pos (FP)|True Neg (TN)|False Neg (FN)|Check|Precision (PPV)|Recall|F Score"
    "|TP Rate|FP Rate|TNR|Accuracy|Area under curve|Net Benefit ($k)",
]
HEADERS = [dict(zip(_KEYS.split("|"), headers.split("|"), strict=True)) for headers in _HEADERS]

_COSTS = ("tp_benefit", "fp_cost", "fn_cost", "tn_benefit")
COST_LABELS = [
    dict(zip(_COSTS, labels, strict=True))
    for labels in (
        ("TP benefit", "FP cost", "FN cost", "TN benefit"),
        ("BENEFIT_TP", "COST_FP", "COST_FN", "COST_TN"),
        ("Benefit per TP", "Cost per FP", "Cost per FN", "Benefit per TN"),
        ("True Default benefit", "False Default cost", "False Pay cost", "True Pay cost"),
        (
            "True Defaulting Customer (TP)",
            "Falsely Predict Default (FP)",
            "Falsely Predict Paying (FN)",
            "True Paying Customer (TN)",
        ),
        ("TP", "FP", "FN", "TN"),
    )
]

LABELS = {
    "cutoff": ["Threshold", "Threshold:", "Cutoff", "Classification threshold", "cut-off"],
    "auc": ["AUC", "AUC:", "AUC =", "Area under the curve", "Total AUC", "Base model AUC"],
    "auc2": ["AUC with demographics", "AUC (Ex 2)", "Model 2 AUC"],
    "best_threshold": ["Optimal threshold", "Best threshold", "Optimal cutoff:", "Threshold at max"],
    "best_net": ["Max net", "Best net result", "Net at optimal threshold", "Maximum profit"],
}

# The score, the decision, and the same for the second model.
SCORES = [
    ("bad_ar_prob", "bad_ar_hat", "bad_ar_prob2", "bad_ar_hat2"),
    ("bad_ar_prob", "bad_ar_hat", "bad_ar_prob_demo", "bad_ar_hat_demo"),
    ("bad_ar_prob", "bad_ar_predicted", "ex2_prob", "ex2_predicted"),
    ("pred_prob_base", "pred_class_base", "pred_prob_demo", "pred_class_demo"),
    ("Predicted Probability", "Prediction", "Predicted Probability 2", "Prediction 2"),
    ("score", "flag", "score_full", "flag_full"),
    ("y_hat", "class", "y_hat_E2", "class_E2"),
]

TABLES = {
    "data": ["DataTable", "DataTable", "DataTable", "Table1", "ar_default_data"],
    "table": ["ThresholdTable", "ThresholdTable", "ThresholdTable", "Table2", "ROC_Table", None],
    "table2": ["ThresholdTable2", "ThresholdTableDemo", "Table3"],
}

SHEETS = {
    "data": ["ar_default_data", "Data", "Sheet1", "Lab 10", "AR data"],
    "model": ["Sheet2", "Regression", "Ex 1", "Exercise 1", "OLS output"],
    "model2": ["Sheet3", "Regression (2)", "Ex 2", "Demographics"],
    "table": ["Sheet4", "Thresholds", "Ex 3 & 4", "ROC", "Kim's analysis"],
    "cells": ["Inputs", "Answers", "Summary", "Sheet5"],
}
