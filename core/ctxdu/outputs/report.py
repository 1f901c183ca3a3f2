"""MOVED"""

from ctxdu.outputs.json_report import report_data as report_data  # MOVED
