"""The forms of "Your own data": choose a file and two columns, and every explorer follows."""

from bayeslab_data.form.chosen_file import example
from bayeslab_data.form.linked_explorers import LeaveOut, TypedInput
from bayeslab_data.form.picker import pick_classes, pick_numbers

__all__ = ["LeaveOut", "TypedInput", "example", "pick_classes", "pick_numbers"]
