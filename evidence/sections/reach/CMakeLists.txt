# Which cases a change can affect, and which of its edits no case runs.
assay_part(reach LINKS assay_base assay_observation)
