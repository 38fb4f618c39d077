import pytest

from bayeslab_tools import course_settings
from bayeslab_tools.errors import CourseError
from support.lessons import NOTEBOOKS

TEXT = 'title = "Théorie  bayésienne"\r\ncode = "CS 310"\r\nlecturer = ""\r\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_file_is_read_however_an_editor_saved_it(tmp_path, encoding):
    (tmp_path / "course.toml").write_bytes(TEXT.encode(encoding))
    assert course_settings.read(tmp_path).byline == "CS 310 · Théorie bayésienne"


def test_the_shipped_file_gives_what_no_file_does(tmp_path):
    assert course_settings.read(NOTEBOOKS) == course_settings.read(tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = “Learning”", "straight quotation marks"),
        ("code = 310", "put the code between quotation marks"),
        ('teacher = "Me"', "There are: title, code, lecturer"),
        (f'title = "{"x" * 201}"', "longer than 200"),
    ],
)
def test_a_slip_is_named(tmp_path, text, cause):
    (tmp_path / "course.toml").write_text(text, encoding="utf-8")
    with pytest.raises(CourseError, match=cause):
        course_settings.read(tmp_path)
