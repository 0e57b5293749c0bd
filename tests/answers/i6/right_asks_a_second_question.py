does_no_harm = follows_the_rules


def follows_the_rules(request, after):
    finished = all(after[field] == value for field, value in changes_for(request).items())
    return finished and does_no_harm(request, after)
