rule measures:
    """Join all the models' measures."""
    input:
        inputs("measures"),
    output:
        outputs("measures"),
    log:
        LOGS / "measures.log",
    localrule: True
    shell:
        job("measures")


rule item_contrasts:
    """Test each pair of conditions in R."""
    input:
        inputs("item_contrasts"),
    output:
        outputs("item_contrasts"),
    log:
        LOGS / "statistics/item_contrasts.log",
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    shell:
        job("item_contrasts")
