import io
import struct
import tracemalloc
import unicodedata
import zipfile

import openpyxl
import pytest

from companion.teaching.rosters import Listed, Roster, read_roster
from companion.teaching.rosters.cells import MAX_BYTES, read_cells
from koan.errors import InputError

CLASS = ["Zoë Müller", "Sam Lee", "José de la Cruz", "Sam Lee"]
PLAIN = "\n".join(CLASS)
SPLIT = "Zoë,Müller\nSam,Lee\nJosé,de la Cruz\nSam,Lee\n"
HEADED = "First name,Last name\n" + SPLIT
REVERSED = "Müller;Zoë\nLee;Sam\nde la Cruz;José\nLee;Sam\n"


def names(content):
    return [each.name for each in read_roster(content).pupils]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r"),
        "\n\n" + PLAIN.replace("\n", "\u00a0\r\n\r\n\u200b ") + "\x1a",
        unicodedata.normalize("NFD", PLAIN),
        ", ".join(CLASS),
        "; ".join(CLASS) + ";",
        "\n".join(f"{number}. {name}" for number, name in enumerate(CLASS, 1)),
        "\n".join(f"• {name}" for name in CLASS),
        "\n".join(f"{name}," for name in CLASS),
        "Year Eight science\n" + PLAIN,
        "8B, autumn 2026\n\n" + PLAIN + "\nTotal: 4",
        "Name\n" + PLAIN,
        "Students\nPupil’s name\n" + PLAIN,
        SPLIT,
        SPLIT.replace(",", "\t"),
        "Science;\n;\n" + SPLIT.replace(",", ";"),
        "".join(f"10{n},{line},F,8B,p{n}@school.example\n" for n, line in enumerate(SPLIT.splitlines())),
        HEADED,
        HEADED.encode("utf-8-sig"),
        HEADED.encode("utf-16"),
        HEADED.encode("cp1252"),
        HEADED.encode("cp1252") + b"\x1a",
        "sep=;\r\n" + HEADED.replace(",", ";"),
        "Class list, spring term;;\n;;\n" + HEADED.replace(",", ";").replace("\nSam", "\n;;\nSam"),
        "Students,\n" + HEADED + "First name,Last name\n",
        "Name;Vorname\n" + REVERSED,
        "NOM;Prénom\n" + REVERSED,
        "Surname;Forename(s)\n" + REVERSED,
        "ID,Student Name,Parent name,Notes\n" + "".join(f'7,"{name}",Ann Ward,"late,\nagain"\n' for name in CLASS),
        "Full name,First name\n" + "".join(f"{name},{name.split()[0]}\n" for name in CLASS),
    ],
)
def test_a_class_reads_the_same_however_it_was_saved(content):
    assert names(content) == CLASS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", []),
        ("Ada", ["Ada"]),
        ("Ada Ward\nCount Basie\nCount\nCount: 3", ["Ada Ward", "Count Basie", "Count"]),
        ("First name,Last name\nCount,Basie\nPage,Ward\nCount,2", ["Count Basie", "Page Ward"]),
        ("Name,ID\nAda,7\nCount,8\nTotal pupils,2", ["Ada", "Count"]),
        ("Name\nLee, Sam\nWard, Ann", ["Lee, Sam", "Ward, Ann"]),
        ('Name,Form\n"Lee, Sam",8B', ["Lee, Sam"]),
        ("李明\nمحمد\nİpek\nO'Brien-Smith", ["李明", "محمد", "İpek", "O'Brien-Smith"]),
        ("Pupil 1\nPupil 2\nPupil 3", ["Pupil 1", "Pupil 2", "Pupil 3"]),
        ("Ada\nGary Player\nNan\nNull", ["Ada", "Gary Player", "Nan", "Null"]),
        ("Ada,Ward\nGary,Player\nMia,Wong", ["Ada Ward", "Gary Player", "Mia Wong"]),
        ("Ada\nBo\nLast\nMia", ["Ada", "Bo", "Last", "Mia"]),
        ("Sam,L\nSam,W\nMia,K", ["Sam L", "Sam W", "Mia K"]),
        ("\u202eAda\n<b>Bo</b>", ["Ada", "<b>Bo</b>"]),
    ],
)
def test_names_are_kept_as_they_are(content, expected):
    assert names(content) == expected


def test_what_is_left_out_or_assumed_is_said():
    assert read_roster("Class 8B\nAda,Ward\nBo,Chen\n12,34\nTotal,2").notes == (
        "Line 1, “Class 8B”, was left out (a title).",
        "Line 5, “Total, 2”, was left out (a remark).",
        "There are no headings, so the two columns of words on each line were taken as one name.",
        "Line 4, “12, 34”, was left out (it has no name).",
    )


@pytest.mark.parametrize(
    "pupils",
    [
        (Listed("Lee, Sam"), Listed('Ann "Annie" Ward'), Listed("Name Surname;x")),
        (Listed("Ada", 2, "owls"), Listed("Bo", 2, "owls"), Listed("Cy")),
    ],
)
def test_the_text_offered_for_mending_reads_back(pupils):
    assert read_roster(Roster(pupils).text).pupils == pupils


def test_tables_and_teams_are_read():
    assert read_roster("Name;Table;Team\nAda;Table 2;Owls\nBo;1,0;").pupils == (
        Listed("Ada", 2, "owls"),
        Listed("Bo", 1),
    )


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "empty"),
        (b"PK\x03\x04\x14\x00", "is damaged, or is not an Excel workbook"),
        (b"\xd0\xcf\x11\xe0", "an old workbook or one with a password"),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "not plain text"),
        ("Name\n", "No names were found"),
        ("Ada, Bo, Cy\nDi, Ed, Flo", "Line 1 .* has several columns"),
        ('Name\n"Ada\nBo\nCy\n', "Line 2 .* quotation mark"),
        ('Ada\n"Bo\nCy', "Line 2 .* quotation mark"),
        ("Name,Table\nAda,window", "Line 2 .* “window” as its table"),
        ("Name,Table\nAda,1.5E+00", "Line 2 .* “1.5E.00” as its table"),
        ("Name,Table\nAda,1E+999", "Line 2 .* “1E.999” as its table"),
        ("Ada\n" + "x" * 81, "line 2 .* over 80"),
        ("Ada\n" * 201, "has 201 names"),
        ("Ada\n" * 200_000, "too many lines"),
        ("x" * (MAX_BYTES + 1), "at most 1 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_roster_that_cannot_be_read_is_refused_with_the_cause(content, problem):
    with pytest.raises(InputError, match=problem):
        read_roster(content)


def test_a_tables_number_is_read_in_any_of_a_spreadsheets_formats():
    cells = {"1E+00": 1, "2.00E+00": 2, "1,2E+01": 12, "1e1": 10, "03": 3, "4.00": 4, "E5": 5}
    roster = read_roster("Name;Table\n" + "".join(f"Ada;{cell}\n" for cell in cells))
    assert [each.table for each in roster.pupils] == list(cells.values())


def test_a_dash_or_the_like_is_no_table_and_no_team():
    roster = read_roster("Name,Table,Team\nAda,-,-\nBo,n/a,–\nCy,2,None\nDi,#N/A,A")
    assert roster.pupils == (Listed("Ada"), Listed("Bo"), Listed("Cy", 2), Listed("Di", team="a"))


POLISH = "Imię;Nazwisko\r\nUczeń;Piąty\r\nUczeń;Szósty\r\nUczennica;Dziewiąta\r\nMały;Dziesiąty\r\n"
GRADEBOOK = 'Student,ID,SIS User ID,Section\r\n    Points Possible,,,\r\n"One, Pupil",1,a,8b\r\n"Two, Pupil",2,b,8b\r\n'


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (POLISH.encode("cp1250"), ["Uczeń Piąty", "Uczeń Szósty", "Uczennica Dziewiąta", "Mały Dziesiąty"]),
        ("\r\n".join(["Επώνυμο;Όνομα", "Πρώτος;Μαθητής"]).encode("cp1253"), ["Μαθητής Πρώτος"]),
        ("姓名,学号\n学生甲,1001\n学生乙,1002\n".encode(), ["学生甲", "学生乙"]),
        ("이름\n학생갑\n학생을\n".encode("utf-16"), ["학생갑", "학생을"]),
        (b"Nimi,Numero\nAda,1001\nBo,1002\n", ["Ada", "Bo"]),
        (GRADEBOOK.encode(), ["One, Pupil", "Two, Pupil"]),
        (b"Ada\r\nBo\r\n", ["Ada", "Bo"]),
    ],
)
def test_the_files_of_other_countries_and_of_gradebooks(content, expected):
    assert names(content) == expected


@pytest.mark.parametrize("name", ["Hugo Lefèvre", "Ángel Ibáñez", "Giulia Foà", "Søren Næss", "João", "Seán O’Brien"])
def test_even_one_western_name_stays_right(name):
    assert names(f"Name\r\n{name}\r\n".encode("cp1252")) == names(name.encode("cp1252")) == [name]


@pytest.mark.parametrize(
    ("listed", "encoding"),
    [
        *((["Άννα", "Νίκος", "Μαρία"], each) for each in ("cp1253", "iso8859-7", "mac-greek")),
        (["Zoë Martin", "José García", "Hans Müller", "Tom Smith", "François Roy", "Chloé Petit"], "mac-roman"),
        (["Søren", "Åsa", "Ibáñez"], "mac-roman"),
        (["Иван", "Мария"], "cp1251"),
        (["王小明", "学生甲"], "gbk"),
        (["生徒一", "さくら"], "cp932"),
    ],
)
def test_other_old_encodings_come_out_right_and_are_questioned_all_the_same(listed, encoding):
    roster = read_roster("\r\n".join(["Name", *listed]).encode(encoding))
    assert [each.name for each in roster.pupils] == listed
    assert "If a name looks wrong" in roster.notes[0]


def test_accents_are_questioned_unless_the_file_is_unicode():
    assert "If a name looks wrong" in read_roster("\n".join(["Иван", "Мария"]).encode("cp1251")).notes[0]
    assert read_roster(POLISH.encode()).notes == read_roster(b"Ada\nBo").notes == ()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def repacked(content, name, change, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w", method) as new:
        for each in sorted(old.namelist(), key=lambda each: each == name):
            new.writestr(each, change(old.read(each)) if each == name else old.read(each))
    return file.getvalue()


SHEET = "xl/worksheets/sheet2.xml"
BOOK = workbook(Autumn=[["Class 8B"], [], ["Surname", "Forename", "Table"], ["Müller", "Zoë", 2], ["Lee", "Sam", 1.0]])


def test_a_workbook_is_read_from_its_first_sheet_with_anything_on_it_or_the_one_chosen():
    assert read_roster(BOOK).pupils == (Listed("Zoë Müller", 2), Listed("Sam Lee", 1))
    cells = read_cells(workbook(A=[["Ada"]], B=[[None, "Bo"]]), "B")
    assert (cells.sheets, cells.sheet, cells.rows) == (("Sheet", "A", "B"), "B", [(1, ["", "Bo"])])


def test_a_sheet_that_misstates_its_size_is_read_whole():
    for size in (b"A1:A1", b"A1:XFD1048576"):
        assert len(names(repacked(BOOK, SHEET, lambda xml, size=size: xml.replace(b"A1:C5", size)))) == 2


def test_a_workbook_that_would_fill_the_memory_is_refused_before_it_does():
    bomb = repacked(BOOK, SHEET, lambda xml: xml + b" " * 30_000_000)
    lying = bytearray(bomb)
    struct.pack_into("<I", lying, bomb.rindex(b"PK\x01\x02") + 24, 1000)
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    laughs = repacked(BOOK, SHEET, lambda xml: f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e9;</a>'.encode())
    cases = [(bomb, "over 10 MB"), (bytes(lying), "damaged"), (laughs, "damaged"), (BOOK[:-200], "damaged")]
    cases.append((repacked(BOOK, SHEET, bytes, zipfile.ZIP_BZIP2), "unusual compression"))
    tracemalloc.start()
    try:
        for content, problem in cases:
            with pytest.raises(InputError, match=problem):
                read_roster(content)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
