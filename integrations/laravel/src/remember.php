<?php

declare(strict_types=1);

Ascend\Laravel\Environment::remember();
