"""What every page of a course in the admin shares."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from flashcards.courses.access import Right, holds
from flashcards.courses.models import Membership


def staff_page(
    request: HttpRequest, member: Membership, template: str, title: str, **context: Any
) -> HttpResponse:
    """Render a template that extends admin/courses/page.html."""
    shared = {
        "title": title,
        "course": member.course,
        "member": member,
        "may_change": holds(member, Right.CHANGE),
    }
    return render(request, template, admin.site.each_context(request) | shared | context)
