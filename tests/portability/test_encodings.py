"""Text is decoded under the chardet of Orange's installers and under the newest."""

import chardet
import pytest

from orangecontrib.roughsets.preparation.reading.encodings import encoding_of

#: chardet 5 has no model of these code pages, and needs more Japanese than a few words.
newer = pytest.mark.skipif(chardet.__version__.startswith("5."), reason="needs chardet 7")


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *((e, "town ok Zürich") for e in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        *((e, "town ok Zurich Bern") for e in ("utf-16-le", "utf-16-be")),
        ("ascii", "1 2 3 4"),
        ("cp1252", "price sold £small £large"),
        ("cp1252", "Preis€ ok Köln München"),
        ("cp1252", "Größe Straße groß klein mäßig"),
        ("cp1252", "cidade situação Brasília Goiânia não"),
        ("cp1252", "name note don’t café"),
        ("cp1251", "цвет итог красный синий"),
        ("cp1253", "πόλη αποτέλεσμα Αθήνα Θεσσαλονίκη Πάτρα"),
        ("cp1255", "עיר תוצאה ירושלים חיפה אשדוד"),
        ("gbk", "颜色 合格 红色 绿色"),
        ("big5", "城市 結果 台北 高雄 台中 是 否"),
        ("cp949", "도시 결과 서울 부산 대구 아니오"),
        ("cp932", "商品の色 判定結果 赤いリンゴ 緑のメロン"),
        pytest.param("cp932", "都市 結果 東京 大阪 はい いいえ", marks=newer),
        pytest.param("cp1250", "město výsledek Plzeň Děčín", marks=newer),
        pytest.param("cp1250", "miasto wynik Łódź Kraków Gdańsk Poznań", marks=newer),
        pytest.param("cp1254", "şehir sonuç İstanbul Muğla Eskişehir Diyarbakır", marks=newer),
    ],
    ids=lambda text: text if text.isascii() and " " not in text else "",
)
def test_a_short_table_is_decoded(encoding, words):
    name, decision, *values = words.split()
    text = "\n".join([f"{name},{decision}", *(f"{value},1" for value in values * 20)])
    content = text.encode(encoding)
    assert content.decode(encoding_of(content)) == text
