def run(function, arguments):
    return function(*arguments)
