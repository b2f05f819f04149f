# The table of report formats.

assay_part(formats LINKS assay_base assay_html assay_report)
