def grade(item):
    return {"correct": f" {int(item.input.split()[0]) + 7}." in item.output}
