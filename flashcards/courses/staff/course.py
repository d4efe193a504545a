"""A course's home page."""

from django.http import HttpRequest, HttpResponse

from flashcards.courses.access import Right, course_view
from flashcards.courses.models import Membership
from flashcards.courses.staff.pages import staff_page


@course_view(Right.MARK)
def home(request: HttpRequest, member: Membership) -> HttpResponse:
    return staff_page(request, member, "admin/courses/home.html", member.course.title)
