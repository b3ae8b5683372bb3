"""What a column's name says about it. That only breaks ties: the cells decide."""

import re

_ID = re.compile(
    r"(?i:(^|[\W_])(id|key|index|uid|no|nr|nbr|number|serial|ref|#)\.?$|^id[\W_]|^(row|case)\.?$)"
    r"|[a-z](I[dD]|No|Nr|Number)$|编号|序号"
)
#: Unlike `number` and `index`, these name no measurement.
_KEY = re.compile(r"(?i:(^|[\W_])(id|key|uid|serial|ref|row)\.?$|^id[\W_])|[a-z]I[dD]$|编号|序号")
_RANK = re.compile(r"(?i)(^|[\W_])(rank(ing)?|rang|position|place|platz)([\W_]|$)|排名")
_PEOPLE = (
    "patient|subject|participant|person|customer|client|user|household|family|student|speaker|"
    "employee|member|account"
)
_GROUP = re.compile(rf"(?i)(^|[\W_])({_PEOPLE}|school|hospital|site|batch|group)$")
_PERSON = re.compile(rf"(?i)({_PEOPLE})[\W_]?(id|key|no|nr|nbr|num|number|#)?\.?|id|mrn")
_AMOUNT = re.compile(
    r"(?i)(^|[\W_])(years|months|weeks|days|hours|minutes|age|tenure|count|score|size|per|"
    r"rooms|floors?|children|visits|quantity|(number|no\.?|num)[\W_]of)([\W_]|$)|^(n|num)[\W_]"
)
_CODE = re.compile(r"(?i)(^|[\W_])(code|zip|postcode|type|category)$")
_DATE = re.compile(r"(?i)(^|[\W_])(date|datum|fecha)([\W_]|$)")
_BIRTH = re.compile(
    r"(?i)birth|(^|[\W_])(dob|born)([\W_]|$)|geburt|geboorte|naissance|nacimiento|nascimento|"
    r"nascita|urodzenia|рождения|出生|生年"
)
_START = re.compile(r"(?i)open|creat|order|appl|start|sign|hire|admi|receiv|issue|^(date|time)$")
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|average|mean):?")
_PLACE = re.compile(r"(?i)region|continent|country|market|territory|nation|geo")
_REMARK = re.compile(r"(?i)(remarks?|comments?|notes?|bemerkung(en)?|kommentar|备注|備考)")
_CLASS = re.compile(r"(?i)class|decision|label|target|diagnosis|outcome|kind|species")
_OUTCOME = re.compile(
    r"(?i)((is|has|did|will|was)[\s_]?)?(churn(ed)?|default(ed)?|fraud|attrition|survived|exited|"
    r"converted|cancell?ed|approved|readmitted|target|label|class|outcome|decision|diagnosis)"
    r"([\s_]?(flag|label|status|yn|\?))?"
)
_HEADING = re.compile(
    r"(?i)condition|decision|attribute|feature|input|output|target|nominal|numeric|categorical"
    r"|response|answer|\{.*\}"
)


def is_heading(text: str) -> bool:
    """Tell what a header's lower rows say of a column, in place of a name."""
    return bool(_HEADING.fullmatch(text))


def is_id_name(name: str) -> bool:
    return bool(_ID.search(name))


def is_key_name(name: str) -> bool:
    return bool(_KEY.search(name))


def is_rank_name(name: str) -> bool:
    return bool(_RANK.search(name))


def is_birth_name(name: str) -> bool:
    return bool(_BIRTH.search(name))


def is_start_name(name: str) -> bool:
    """Tell the names of the date on which a case arose, such as `opened`."""
    return bool(_START.search(name))


def is_total_label(text: str) -> bool:
    return bool(_TOTAL.fullmatch(text))


def is_group_name(name: str) -> bool:
    return bool(_GROUP.search(name)) and not is_amount_name(name)


def is_person_name(name: str) -> bool:
    """Tell the names of a column that says whom a row is about, such as `Patient ID`."""
    return bool(_PERSON.fullmatch(name))


def is_amount_name(name: str) -> bool:
    """Tell the names of counts and spans of time, such as `years as customer`."""
    return bool(_AMOUNT.search(name))


def is_code_name(name: str) -> bool:
    return bool(_CODE.search(name))


def is_date_name(name: str) -> bool:
    return bool(_DATE.search(name))


def is_place_name(name: str) -> bool:
    return bool(_PLACE.search(name))


def is_remark_name(name: str) -> bool:
    return bool(_REMARK.fullmatch(name))


def is_class_name(name: str) -> bool:
    return bool(_CLASS.fullmatch(name))


def is_outcome_name(name: str) -> bool:
    """Tell the names of what people usually predict."""
    return bool(_OUTCOME.fullmatch(name))
