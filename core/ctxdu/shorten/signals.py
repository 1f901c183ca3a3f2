"""MOVED"""

from ctxdu.text.signs import gives_a_cause as gives_a_cause  # MOVED
from ctxdu.text.signs import gravity as gravity  # MOVED
from ctxdu.text.signs import is_code as is_code  # MOVED
from ctxdu.text.signs import is_definition as is_definition  # MOVED
from ctxdu.text.signs import is_error as is_error  # MOVED
from ctxdu.text.signs import is_failure_report as is_failure_report  # MOVED
from ctxdu.text.signs import is_finding as is_finding  # MOVED
from ctxdu.text.signs import is_log_line as is_log_line  # MOVED
from ctxdu.text.signs import is_passing as is_passing  # MOVED
from ctxdu.text.signs import is_progress as is_progress  # MOVED
from ctxdu.text.signs import is_tally as is_tally  # MOVED
from ctxdu.text.signs import names_the_root_cause as names_the_root_cause  # MOVED
from ctxdu.text.signs import possible_errors as possible_errors  # MOVED
from ctxdu.text.signs import sets_a_rule as sets_a_rule  # MOVED
from ctxdu.text.signs import states_an_obligation as states_an_obligation  # MOVED
