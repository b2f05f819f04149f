# The steps of a gate on GitHub or GitLab: find the baseline, measure a shard, give the verdict, and comment.
assay_part(ci LINKS assay_archive assay_base assay_gate assay_os assay_project_arms assay_project_model assay_report
                    assay_workflow)
