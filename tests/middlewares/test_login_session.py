from rrspider.crawl.logins.login import Login
from rrspider.middlewares.logins.session import Session


def test_a_late_answer_loses_the_key_of_a_session_that_has_been_renewed_since():
    session = Session(Login(), ["shop.example"], "ann", "")
    session.jar = session.new_jar()
    page = b"<script>me = '4f1c9a7be2d04c55a1'</script><p>dark</p>"
    assert (
        session.without_secrets(page, b"theme=dark; sid=4f1c9a7be2d04c55a1") == b"<script>me = ''</script><p>dark</p>"
    )
