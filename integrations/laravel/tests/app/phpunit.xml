<?xml version="1.0"?>
<phpunit bootstrap="bootstrap/app.php">
    <testsuite name="app">
        <file>tests/Refreshing.php</file>
    </testsuite>
    <php>
        <env name="DB_DATABASE" value=":memory:"/>
    </php>
</phpunit>
