import pytest

from rrspider.parsing.values.sameness import disagreements, same_value


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("PT2H8M", "2h 8m"),
        ("155110", "155K"),
        ("51.7", "£51.70"),
        ("4.47", "4.5"),
        ("(12)", "12 reviews"),
        ("2031-05-03T10:00:00Z", "Posted Saturday, 3 May 2031"),
        ("03/05/2031", "3. Mai 2031"),
        ("978-0-306-40615-7", "9780306406157"),
        ("A Light in the at...", "A light in the attic"),
    ],
)
def test_a_value_is_the_same_in_another_notation(one, other):
    assert same_value(one, other) and same_value(other, one)
    assert not disagreements({"field": one}, {"field": other})


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("£5", "£55"),
        ("£5", "€5"),
        ("1.5", "15"),
        ("5 kg", "5 lb"),
        ("1 May 2031", "1 June 2031"),
        ("1 May 2031", "5 January 2031"),
        ("3/5/2031", "5/3/2031"),
        ("1/11/2031", "11/1/2031"),
        ("1 May 2031, 10am", "1 May 2031, 2:30pm"),
        ("2031-05-03T10:00:00Z", "2031-05-03T14:00:00Z"),
        ("...", "Kettle"),
    ],
)
def test_values_that_only_look_alike_differ(one, other):
    assert not same_value(one, other) and not same_value(other, one)
    assert disagreements({"field": one}, {"field": other}) == ["field"]


def test_records_disagree_in_the_end_of_a_long_text():
    start = "The course meets in the old library, and is open to members of all ages and abilities, on "
    assert disagreements({"text": f"{start}Mondays"}, {"text": f"{start}Fridays"}) == ["text"]
