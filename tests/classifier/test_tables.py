import csv
import io
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from triage_bot.classifier.rows import Row
from triage_bot.classifier.tables import BadRow, Record, read_entries, read_records, read_rows, sheets, write_records
from triage_bot.classifier.tables.delimited import MAX_LINE
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import parse_config

QUESTIONS = parse_config({}).questions
FORMATS = ["jsonl", "csv", "xlsx"]
ROWS = [
    Row("1", "Charged twice, café plan", {"department": "billing", "urgency": "1", "refund_requested": "true"}),
    Row("2", 'It says "no"\nand stops', {"department": "technical", "refund_requested": "false"}),
]
PLAIN = (
    "id,text,department,urgency,refund_requested\n"
    '1,"Charged twice, café plan",billing,1,true\n'
    '2,"It says ""no""\nand stops",technical,,false\n'
)
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@pytest.fixture
def save(tmp_path):
    def saved(content, name="rows.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return saved


def workbook(**contents):
    book = openpyxl.Workbook()
    for title, rows in contents.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_shared_strings(items):
    """One column as spreadsheets save it, where a cell holds the number of its text. openpyxl writes none such."""
    source = zipfile.ZipFile(io.BytesIO(workbook(Data=[])))
    parts = {name: source.read(name).decode() for name in source.namelist()}
    rows = "".join(f'<row ht="15"><c t="s"><v>{number}</v></c></row>' for number in reversed(range(len(items))))
    strings = "".join(f"<si>{item}</si>" for item in reversed(items))
    parts["xl/worksheets/sheet2.xml"] = f'<worksheet xmlns="{SHEET_MAIN_NS}"><sheetData>{rows}</sheetData></worksheet>'
    parts["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}">{strings}</sst>'
    declared = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", declared)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def delimited(delimiter):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(csv.reader(io.StringIO(PLAIN)))
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN,
        delimited(";"),
        delimited("\t"),
        "sep=|\n" + delimited("|"),
        'Export of "March, all teams\n,,\n\n' + PLAIN + ",,,,\n\n",
        PLAIN.replace("text,department,urgency,refund_requested", " Text ,Team,URGENCY,Refund requested"),
        PLAIN.replace('1,"', '1, "').replace("billing,1,true", " Billing ,Time-sensitive,Yes").replace(",,", ",NULL,"),
    ],
)
def test_csv_as_people_save_it(save, content):
    assert read_rows(save(content), QUESTIONS) == ROWS


def test_workbook_with_a_cover_sheet_a_title_and_typed_cells(save):
    rows = [
        ["March"],
        [],
        [None, "ID", "Text", "Team", "Urgency", "Asks for refund"],
        [None, 1.0, ROWS[0].text, "billing", 1, True],
        [],
        [None, 2, ROWS[1].text, "technical", None, False],
    ]
    assert read_rows(save(workbook(About=[["Notes"]], Data=rows), "rows.xlsx"), QUESTIONS) == ROWS


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ("<t>Café 請求</t>", "Café 請求"),
        ("<r><t>Still </t></r><r><rPr><b/></rPr><t>down</t></r>", "Still down"),
        ("<t>Thanks _xD83D__xDE00_</t>", "Thanks 😀"),
        ("<t>No field Due_x005F_x0020_Date</t>", "No field Due_x0020_Date"),
    ],
)
def test_texts_as_spreadsheets_store_them(save, stored, text):
    path = save(with_shared_strings(["<t>text</t>", stored, "<t>Bye</t>"]), "rows.xlsx")
    assert list(read_records(path)) == [Record(2, None, text, {}), Record(3, None, "Bye", {})]


def test_a_workbook_is_read_as_it_looks(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Old=[["text"], ["Bye"]], Data=[["id", "text"]])))
    book["Old"].sheet_state = "hidden"
    book["Data"].append([datetime(2026, 3, 2, 9, 30), "Hello"])
    book["Data"]["AMJ1"].style = "Headline 1"  # formatted to the edge, and empty
    book.create_chartsheet().add_chart(openpyxl.chart.BarChart())
    book.save(path := tmp_path / "rows.xlsx")
    assert list(read_records(path)) == [Record(2, "2026-03-02 09:30:00", "Hello", {})]


def test_one_column_keeps_its_commas(save):
    texts = [record.text for record in read_records(save('text\nHi, all; help\n"One,\ntwo"\n'))]
    assert texts == ["Hi, all; help", "One,\ntwo"]


def test_json_ids_keep_their_type_and_bad_lines_do_not_end_the_stream(save):
    bad = ["{oops", "[1]", '{"text": 4}', '{"text": "\u200b"}', '{"text": "a", "Text": "b"}', '{"text": "\\ud83d"}']
    bad += ['{"id": [], "text": "a"}', "[" * 100_000, '{"id": ' + "9" * 5000 + "}"]
    lines = ['{"id": 0, "text": "a"}', "", *bad, '{"id": "x", "body": "a"}', '{"id": "7", "text": "b"}']
    first, *middle, last = read_records(save("\n".join(lines), "rows.jsonl"))
    assert (first, last) == (Record(1, 0, "a", {}), Record(len(lines), "7", "b", {}))
    assert [(type(row), row.number) for row in middle] == [(BadRow, number) for number in range(3, len(lines))]
    assert middle[-1].id == "x"
    assert "'body'" in middle[-1].cause


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,department\nHi, there,billing\n", "Row 2: The header has 2 cells and this row has 3"),
        ("id,text,department\n1,Hi\nthere,billing\n", "Row 2: The header has 3 cells and this row has 2"),
        ("department,text,\nbilling,Hi, there\n", "Row 2: The header has 2 cells"),
        ('text,department\n"Hi,billing\nBye,other\n', "Row 2: A quote .* lines 2 to 3"),
        ("text,Text,department\na,b,other\n", "Two columns are called 'text'"),
        ("Body,department\na,other\n", "no column 'text', only 'Body', 'department'"),
        ("Body,Via,Team\na,text,other\nb,mail,other\n", "no column 'text', only 'Body', 'Via', 'Team'"),
        ("text,queue\na,other\n", "no column for any question, only 'text', 'queue'"),
        ("text,department\na,finance\n,other\n", "(?s)Row 2: department 'finance' is not one of.*Row 3: .* empty"),
        ("text,urgency\na,-1\n", "Row 2: urgency '-1'"),
        pytest.param(f"text,department\n{'a' * 200_000},other\n", "Row 2: .* limit is 40,000", id="long text"),
        pytest.param("text" + ",x" * 1000, "over 1,000 columns", id="wide"),
        ("text,department\n", "no rows"),
        ("", "only empty rows"),
        ("text,department\ncafé,other".encode("cp1252"), "not UTF-8"),
    ],
)
def test_what_cannot_be_read_names_its_cause(save, content, message):
    with pytest.raises(TriageError, match=message):
        read_rows(save(content), QUESTIONS)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rows.xls", b"", "ends in .jsonl, .csv or .xlsx"),
        ("rows.xlsx", b"text\nHello", "not an xlsx workbook"),
        ("rows.xlsx", workbook(May=[["text"], ["a"]], June=[["text"], ["b"]]), "'May', 'June' each have"),
        ("rows.json", b'[{"text": "a"}]', "one whole object on each line"),
    ],
    ids=["suffix", "renamed", "two sheets", "array"],
)
def test_faults_of_the_whole_file(save, name, content, message):
    with pytest.raises(TriageError, match=message):
        list(read_records(save(content, name)))


def test_limits(save, monkeypatch):
    book = save(workbook(Data=[["text"], ["a"]]), "rows.xlsx")
    monkeypatch.setattr(sheets, "MAX_UNPACKED", 100)
    with pytest.raises(TriageError, match="unpacks to over"):
        list(read_records(book))
    with pytest.raises(TriageError, match="Line 2 has over"):
        list(read_records(save("text\n" + "a" * (MAX_LINE + 1))))


def test_only_the_first_twenty_errors_are_listed(save):
    with pytest.raises(TriageError) as raised:
        read_rows(save("text,department\n" + "a,nope\n" * 50), QUESTIONS)
    assert str(raised.value).count("Row ") == 20
    assert str(raised.value).endswith("There are more.")


def test_columns_and_labels_can_be_mapped(save):
    path = save("Body,text,Queue,Team\nHello,no,FINANCE,x\nBye,no,Unsorted,y\n")
    columns, values = {"Body": "text", "Queue": "department"}, {"department": {"Finance": "billing", "Unsorted": ""}}
    assert [entry.row for entry in read_entries(path, QUESTIONS, columns, values)] == [
        Row("2", "Hello", {"department": "billing"}),
        Row("3", "Bye", {}),
    ]


def test_a_mapping_tells_minus_one_from_one(save):
    entries = read_entries(save("text,urgency\na,-1\nb,1\n"), QUESTIONS, {}, {"urgency": {"-1": "0", "1": "2"}})
    assert [entry.row.labels["urgency"] for entry in entries] == ["0", "2"]


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"columns": {"Queue": "urgency"}}, "no column 'Queue'"),
        ({"columns": {"id": "mood"}}, "Cannot map 'id' to 'mood'"),
        ({"values": {"mood": {}}}, "Cannot map labels for 'mood'"),
        ({"values": {"department": {"Finance": "money"}}}, "'money' is not one of"),
    ],
)
def test_a_wrong_mapping_is_refused(save, mapping, message):
    with pytest.raises(TriageError, match=message):
        read_entries(save(PLAIN), QUESTIONS, **{"columns": {}, "values": {}} | mapping)


awkward = st.lists(st.sampled_from([*"'\"=+-@,; \t\r\n\x00\x1b\x85\u2028\uffff_", "_x000D", "x005F_"]), max_size=6)


@pytest.mark.parametrize("format", FORMATS)
@quick
@given(texts=st.lists(st.tuples(awkward.map("".join), st.just("a"), st.text()).map("".join), min_size=1, max_size=4))
def test_written_rows_read_back_the_same(tmp_path_factory, format, texts):
    path = tmp_path_factory.getbasetemp() / f"written.{format}"
    rows = [Row(f"-{index}", text, ROWS[index % 2].labels) for index, text in enumerate(texts)]
    write_records((row.record(QUESTIONS) for row in rows), path)
    assert read_rows(path, QUESTIONS) == rows


def test_a_text_too_long_for_one_cell_is_kept_whole(tmp_path):
    texts = ["#N/A", "😀" * 40_000, "a" + "\x01" * 39_999]
    write_records(({"text": text} for text in texts), path := tmp_path / "long.xlsx")
    assert [record.text == text for record, text in zip(read_records(path), texts, strict=True)] == [True] * 3


def test_spreadsheets_get_no_formulas(tmp_path):
    records = [{"text": text} for text in ("=1+1", "+1", "-1", "@SUM(1)", " =1", "\t=1")]
    write_records(records, sheet := tmp_path / "rows.xlsx")
    assert b"<f>" not in zipfile.ZipFile(sheet).read("xl/worksheets/sheet1.xml")
    write_records(records, table := tmp_path / "rows.csv")
    _, *rows = csv.reader(io.StringIO(table.read_text("utf-8-sig")))
    assert rows == [["'" + record["text"]] for record in records]


def test_a_failed_export_keeps_the_earlier_file(save):
    def failing():
        yield {"text": "a"}
        raise TriageError("Stopped")

    with pytest.raises(TriageError):
        write_records(failing(), path := save(PLAIN))
    assert read_rows(path, QUESTIONS) == ROWS


@pytest.mark.parametrize("format", FORMATS)
@quick
@given(place=st.integers(0, 5000), junk=st.binary(max_size=4) | awkward.map(lambda parts: "".join(parts).encode()))
def test_a_damaged_file_gives_rows_or_a_message(tmp_path_factory, format, place, junk):
    path = tmp_path_factory.getbasetemp() / f"damaged.{format}"
    write_records((row.record(QUESTIONS) for row in ROWS), path)
    whole = path.read_bytes()
    place %= len(whole)
    path.write_bytes(whole[:place] + junk + whole[place + 1 :])
    try:
        assert all(row.text.strip() for row in read_rows(path, QUESTIONS))
    except TriageError as error:
        assert path.name in str(error)
