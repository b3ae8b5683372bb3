"""What a column's name says about it. That only breaks ties: the cells decide."""

import re
from collections.abc import Callable


def _containing(pattern: str) -> Callable[[str], bool]:
    search = re.compile(pattern).search
    return lambda name: bool(search(name))


def _one_of(words: str) -> Callable[[str], bool]:
    return _containing(f"(?i)^({words})$")


def _with_word(words: str) -> Callable[[str], bool]:
    return _containing(rf"(?i)(^|[\W_])({words})([\W_]|$)")


_PEOPLE = (
    "patient|subject|participant|person|customer|client|user|household|family|student|speaker|"
    "employee|member|account"
)

is_id_name = _containing(
    r"(?i:(^|[\W_])(id|key|index|uid|no|nr|nbr|number|serial|ref|#)\.?$|^id[\W_]|^(row|case)\.?$)"
    r"|[a-z](I[dD]|No|Nr|Number)$|编号|序号"
)
#: Unlike `number` and `index`, these name no measurement.
is_key_name = _containing(
    r"(?i:(^|[\W_])(id|key|uid|serial|ref|row)\.?$|^id[\W_])|[a-z]I[dD]$|编号|序号"
)
is_rank_name = _containing(r"(?i)(^|[\W_])(rank(ing)?|rang|position|place|platz)([\W_]|$)|排名")
#: Whom a row is about, as `Patient ID` says.
is_person_name = _one_of(rf"({_PEOPLE})[\W_]?(id|key|no|nr|nbr|num|number|#)?\.?|id|mrn")
#: Counts and spans of time, such as `years as customer`.
is_amount_name = _with_word(
    r"years|months|weeks|days|hours|minutes|age|tenure|count|score|size|per|rooms|floors?|"
    r"children|visits|quantity|(number|no\.?|num)[\W_]of|^(n|num)(?=[\W_])"
)
is_code_name = _containing(r"(?i)(^|[\W_])(code|zip|postcode|type|category)$")
_ends_with_group = _containing(rf"(?i)(^|[\W_])({_PEOPLE}|school|hospital|site|batch|group)$")

is_date_name = _with_word("date|datum|fecha")
is_birth_name = _containing(
    r"(?i)birth|(^|[\W_])(dob|born)([\W_]|$)|geburt|geboorte|naissance|nacimiento|nascimento|"
    r"nascita|urodzenia|рождения|出生|生年"
)
#: The date on which a case arose, such as `opened`.
is_start_name = _containing(
    r"(?i)open|creat|order|appl|start|sign|hire|admi|receiv|issue|^(date|time)$"
)

is_place_name = _containing(r"(?i)region|continent|country|market|territory|nation|geo")
is_remark_name = _one_of("remarks?|comments?|notes?|bemerkung(en)?|kommentar|备注|備考")
is_class_name = _one_of("class|decision|label|target|diagnosis|outcome|kind|species")
#: What people usually predict.
is_outcome_name = _one_of(
    r"((is|has|did|will|was)[\s_]?)?(churn(ed)?|default(ed)?|fraud|attrition|survived|exited|"
    r"converted|cancell?ed|approved|readmitted|target|label|class|outcome|decision|diagnosis)"
    r"([\s_]?(flag|label|status|yn|\?))?"
)
is_total_label = _one_of("(grand )?(totals?|sum|average|mean):?")
#: What a header's lower rows say of a column, in place of a name.
is_heading = _one_of(
    r"condition|decision|attribute|feature|input|output|target|nominal|numeric|categorical"
    r"|response|answer|\{.*\}"
)


def is_group_name(name: str) -> bool:
    return _ends_with_group(name) and not is_amount_name(name)
